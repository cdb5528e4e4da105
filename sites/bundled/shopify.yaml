# The products of a Shopify shop, a row each, with the price of the first variant.
# The reply names no currency; extend this file to give one.
#
#   crawl run shopify --start 'https://shop.example/products.json?limit=250&page=1'
name: shopify
locale: en   # the reply's numbers have a decimal point in every country
pages:
  product:
    follow:
      - {json: products.#.id, param: page, step: 1, to: product}
    each: {json: products}
    may_be_empty: true   # the page after the last
    key: id
    fields:
      id: {json: id, type: int}
      handle: {json: handle}
      title: {json: title}
      vendor: {json: vendor, optional: true}
      product_type: {json: product_type, optional: true}
      price: {json: variants.0.price, type: price, min: 0}
      compare_at_price: {json: variants.0.compare_at_price, type: price, optional: true}
      in_stock: {json: variants.#(available==true).available, type: bool, default: false}
      skus: {json: variants.#.sku, list: true, optional: true}
      tags: {json: tags, list: true, optional: true}
      image: {json: images.0.src, type: url, optional: true}
      published_at: {json: published_at, type: datetime, optional: true}
      description: {json: body_html, optional: true}
