"""A list thread saved as one text: mails run together, with no headers but those that they quote."""
