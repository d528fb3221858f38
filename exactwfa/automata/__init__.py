"""The WFA value, and one algorithm a file on its plain record."""
