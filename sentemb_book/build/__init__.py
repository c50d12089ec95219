"""From the chapters to the website: run the pages, keep their results, and write the HTML."""
