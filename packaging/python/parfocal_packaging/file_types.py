"""What Windows and macOS offer to open with Parfocal. It never takes a type from another program."""

ENDINGS = ("tif", "tiff", "nd2", "czi", "lsm", "lif", "dv", "r3d", "ims", "ics", "mrc", "stk")
