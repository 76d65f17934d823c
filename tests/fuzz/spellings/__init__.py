"""One loop nest, written in the ways that public codes write it."""
