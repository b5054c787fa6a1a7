"""Plain-text work that several stages share: sentences, words and wording."""
