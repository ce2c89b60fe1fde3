"""General knowledge about names and values. Nothing here comes from one data set."""
