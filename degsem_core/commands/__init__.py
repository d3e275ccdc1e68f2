"""The commands that run on Spark, which `degsem` and the scripts in jobs/ share."""
