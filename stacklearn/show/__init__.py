"""Drawing: HTML from templates, and matplotlib figures. No state, and no fitting of its own."""
