"""From the scanner's IDAT files to betas: one array at a time, by noob."""
