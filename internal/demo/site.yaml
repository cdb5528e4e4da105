name: demo
start: http://shop.example/
locale: en-GB
fetch: {delay: 0s, concurrency: 8}   # the shop is our own; leave this out for anyone else's
pages:
  catalogue:
    follow:
      - {css: a.next, to: catalogue}
      - {css: .plant a, to: product}
  product:
    key: sku
    fields:
      sku: .sku
      name: h1
      price: {css: .price, type: price, gt: 0}
      in_stock: {css: .stock, type: bool}
      grower: 'dt:contains("Grower") + dd'
      added: {css: 'dt:contains("Added") + dd', type: date}
      rating: {css: .rating, attr: data-stars, type: number, min: 1, max: 5, optional: true}
