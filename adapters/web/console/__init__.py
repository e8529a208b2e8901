"""The web console: pages for people, each as one signed-in viewer sees it."""
