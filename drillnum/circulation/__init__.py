"""Lost circulation: the pit-volume forecaster, its search, the monitor and their scoring."""
