"""The pages: the pilot's console, the review of a result, and transplanting by hand."""
