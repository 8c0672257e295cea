"""The steps of the workflow `general`, which builds the ready pipeline's weights."""
