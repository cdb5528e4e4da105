# The thousand books of books.toscrape.com, a site made for practice.
name: books
start: https://books.toscrape.com/
locale: en-GB
pages:
  listing:
    follow:
      - {css: li.next a, to: listing}
      - {css: article.product_pod h3 a, to: book}
  book:
    key: upc
    fields:
      upc: 'th:contains("UPC") + td'
      title: .product_main h1
      category: .breadcrumb li:nth-child(3) a
      price: {css: .product_main .price_color, type: price, gt: 0}
      available: {css: .product_main .availability, capture: '(\d+) available', type: int, default: 0}
      rating:
        css: .product_main .star-rating
        attr: class
        capture: 'star-rating (\w+)'
        map: {One: 1, Two: 2, Three: 3, Four: 4, Five: 5}
        type: int
      image: {css: "#product_gallery img", attr: src, type: url}
      description: {css: "#product_description + p", optional: true}
