"""Steps to each output format. No algebra."""
