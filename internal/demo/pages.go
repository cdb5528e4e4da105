package demo

import (
	_ "embed"
	"html/template"
	"strings"
)

//go:embed pages.html
var pagesText string

var pages = template.Must(template.New("").Parse(pagesText))

//go:embed site.yaml
var siteText string

// SiteFile is the site file, named "demo", for a shop that is served at url.
func SiteFile(url string) string {
	return strings.Replace(siteText, "http://shop.example", url, 1)
}

// A view is what a page shows.
type view struct {
	Title string

	Shown    []Product
	NextPage int

	Product            Product
	Renamed, ListPrice bool
}

// Was is the struck-through price of the Misleading layout.
func (v view) Was() string { return pounds(v.Product.Pence * 5 / 4) }
