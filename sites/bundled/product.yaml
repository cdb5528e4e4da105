# Any product page with schema.org data: JSON-LD, microdata or OpenGraph.
#
#   crawl run product --start-file urls.txt
name: product
pages:
  product:
    fields:
      name: {structured: Product.name}
      price: {structured: Product.offers.price, type: price, min: 0}
      in_stock: {structured: Product.offers.availability, type: bool, optional: true, on_invalid: warn}
      sku: {structured: Product.sku, optional: true}
      gtin:
        structured: Product.gtin13
        or: [{structured: Product.gtin}, {structured: Product.gtin12}, {structured: Product.gtin14}, {structured: Product.gtin8}]
        optional: true
      brand: {structured: Product.brand.name, or: [{structured: Product.brand}], optional: true}
      image: {structured: Product.image, type: url, optional: true, on_invalid: warn}
      description: {structured: Product.description, optional: true, on_invalid: warn}
