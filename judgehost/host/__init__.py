"""The machine itself: its cores, its checks, its tuning and its calibration."""
