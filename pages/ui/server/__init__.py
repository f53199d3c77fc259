"""What all visitors share: one of each for the whole process."""
