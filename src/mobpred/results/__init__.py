"""What a study stores: its settings, its tables and its folder."""
