"""From a file or a DataFrame to the arrays that every method works on."""
