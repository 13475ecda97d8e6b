"""Every command and manipulation on tiny, paper-size and ten-times inputs that nothing was tuned to."""
