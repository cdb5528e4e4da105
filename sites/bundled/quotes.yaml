# The quotations of quotes.toscrape.com, a site made for practice, and their authors.
name: quotes
start: https://quotes.toscrape.com/
locale: en-US
pages:
  quote:
    follow:
      - {css: li.next a, to: quote}
      - {css: '.quote a[href*="/author/"]', to: author}
    each: .quote
    key: [text, author]
    fields:
      text: .text
      author: .author
      tags: {css: .tags .tag, list: true, optional: true}
  author:
    fields:
      name: .author-title
      born: {css: .author-born-date, type: date}
      birthplace: {css: .author-born-location, capture: '^\s*(?:in\s+)?(.+)', optional: true}
      biography: {css: .author-description, optional: true}
