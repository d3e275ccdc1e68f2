"""What runs the stages: Spark, the workspace, locks and progress."""
