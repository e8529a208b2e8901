"""SQL for jobs and leases."""
