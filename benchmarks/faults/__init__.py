"""What the reliability experiments share. Everything here runs on loopback, in scratch folders."""
