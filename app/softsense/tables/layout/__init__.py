"""Where the header, the rows and each series lie in a grid."""
