"""One file a family. Each defines FAMILY, and is found without being listed anywhere."""
