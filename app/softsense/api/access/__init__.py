"""Who may ask what. It is decided before a request is routed or its body is read."""
