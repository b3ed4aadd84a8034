"""Invented data: a cohort of people, and sources whose predictability is known."""
