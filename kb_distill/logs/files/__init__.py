"""The containers that logs come in: lines, documents, databases and archives."""
