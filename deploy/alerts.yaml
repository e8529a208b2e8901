# Prometheus alerting rules, for a scrape job named relembra. See docs/operations.md.
groups:
  - name: relembra
    rules:
      - alert: RelembraDown
        expr: up{job="relembra"} == 0 or relembra_database_up == 0
        for: 2m
        annotations:
          summary: A server does not answer, or can't use its database.
      - alert: RelembraPlatformDown
        expr: max by (job, platform) (relembra_platform_state{state="connected"}) == 0
        for: 5m
        annotations:
          summary: No server is connected to {{ $labels.platform }}.
      - alert: RelembraPartFailing
        expr: max by (job, part) (relembra_failing{part!="database"}) == 1
        for: 15m
        annotations:
          summary: The part {{ $labels.part }} keeps failing. See `relembra doctor` and the log.
      - alert: RelembraBehind
        expr: max by (job) (relembra_oldest_due_job_seconds) > 300
        for: 5m
        annotations:
          summary: A job has been due for over five minutes.
      - alert: RelembraJobsParked
        expr: max by (job, kind) (relembra_jobs{state="parked"}) > 0
        annotations:
          summary: A job of kind {{ $labels.kind }} was given up. The log says why.
      - alert: RelembraBackupOld
        expr: min by (job) (relembra_backup_age_seconds) > 2 * 86400
        annotations:
          summary: The newest backup is over two days old.
