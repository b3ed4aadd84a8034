"""The findings in sentences, and the page that holds them."""
