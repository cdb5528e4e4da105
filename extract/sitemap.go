package extract

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/gatecrawl/gatecrawl/extract/clean"
)

// Sitemap reads a sitemap, a sitemap index or a plain list of URLs, and returns
// the pages and the further sitemaps that it names, as it spells them. If the
// XML breaks off, it returns those before the break along with the error.
func Sitemap(body []byte) (pages, sitemaps []string, err error) {
	if body, err = clean.Decode(body, "", ""); err != nil {
		return nil, nil, err
	}
	if !bytes.Contains(body, []byte("<")) {
		return plainSitemap(body)
	}
	decoder := lenientXML(body)
	var open []string
	var text []byte
	known := false
	for {
		token, err := decoder.RawToken()
		switch {
		case err != nil && !known:
			return nil, nil, errors.New("not a sitemap: it has no urlset or sitemapindex element")
		case errors.Is(err, io.EOF):
			return pages, sitemaps, errors.New("the sitemap is cut off")
		case err != nil:
			return pages, sitemaps, fmt.Errorf("the sitemap breaks off: %w", err)
		}
		switch token := token.(type) {
		case xml.StartElement:
			// What stands before the root, such as a server's warning, is passed over.
			name := strings.ToLower(token.Name.Local)
			if known = known || name == "urlset" || name == "sitemapindex"; known {
				open, text = append(open, name), text[:0]
			}
		case xml.CharData:
			text = append(text, token...)
		case xml.EndElement:
			if len(open) == 0 || !strings.EqualFold(open[len(open)-1], token.Name.Local) {
				continue
			}
			// The loc of an image or a video is a level deeper.
			if loc := bytes.TrimSpace(text); len(open) == 3 && open[2] == "loc" && len(loc) > 0 {
				if open[1] == "sitemap" {
					sitemaps = append(sitemaps, string(loc))
				} else {
					pages = append(pages, string(loc))
				}
			}
			if open = open[:len(open)-1]; len(open) == 0 {
				return pages, sitemaps, nil
			}
		}
	}
}

func plainSitemap(body []byte) (pages, sitemaps []string, err error) {
	for line := range bytes.Lines(body) {
		line = bytes.TrimSpace(line)
		if bytes.HasPrefix(line, []byte("http://")) || bytes.HasPrefix(line, []byte("https://")) {
			pages = append(pages, string(line))
		}
	}
	if len(pages) == 0 {
		return nil, nil, errors.New("not a sitemap: it is neither XML nor a list of URLs")
	}
	return pages, nil, nil
}
