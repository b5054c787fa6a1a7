"""Plain-text work that several stages share: sentences, words, keys, dates and templates."""
