// Package structured reads the schema.org data of a page, whether it is
// written as JSON-LD, microdata or OpenGraph, by paths such as
// Product.offers.price.
//
// A path is about the page's main item, not the related products around it. A
// page that only lists many items has no main one. Each syntax is parsed when a
// path first needs it, and JSON-LD contexts are not fetched: names are taken to
// be schema.org's. RDFa and microdata's itemref are not read.
package structured
