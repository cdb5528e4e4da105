package fetch

import (
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"strconv"
)

const viaCannotInteract = "a scraping API can wait for a selector, but not scroll or click; remove those, or remove via"

// sendVia asks the SparkProxy API for a page. The API gets its key and the
// page's URL, and nothing else of the site's.
func (c *Client) sendVia(x *exchange, req *http.Request) (*Response, error) {
	target, authorization := c.secrets.fillURL(req.URL)
	if req.Method != http.MethodGet || len(x.Headers) > 0 || authorization != "" {
		return nil, &Error{Cause: BadRequest, Message: "a scraping API takes only plain GET requests, without headers or a password; remove those, or remove fetch.via"}
	}
	if x.Render.On() && (x.Render.Scroll || x.Render.Click != "") {
		return nil, &Error{Cause: BadRequest, Message: viaCannotInteract}
	}
	via, env := c.options.Via, c.secrets.env
	api, _ := parseURL(env.Expand(via.BaseURL)) // Options.Check has seen it
	api.RawQuery = via.query(api.Query(), target, x.Render).Encode()
	header := maps.Clone(c.anyHeader)
	header.Set("X-API-Key", env.Expand(via.Key))

	res, err := c.transmit(req.Context(), x, outgoing{method: http.MethodGet, url: api, header: header})
	switch {
	case err != nil && (!x.sent || err.Cause == Connection):
		return nil, &Error{Cause: Proxy, Message: "cannot reach the scraping API: " + err.Message, Paid: x.sent}
	case err != nil:
		err.Paid = true
		return nil, err
	case res.Status == http.StatusUnauthorized || res.Status == http.StatusPaymentRequired:
		res.Release()
		return nil, &Error{Cause: Account, Paid: true, Message: fmt.Sprintf("the scraping API answered with status %d; check its key and its credit", res.Status)}
	}
	res.Paid = true
	return res, nil
}

func (v *Via) query(query url.Values, target *url.URL, render *Render) url.Values {
	query.Set("url", target.String())
	query.Set("render_js", strconv.FormatBool(render.On())) // the API renders unless told not to
	query.Set("transparent_status_code", "true")
	if render.On() && render.WaitFor != "" {
		query.Set("wait_for", render.WaitFor)
	}
	if v.Premium {
		query.Set("premium_proxy", "true")
	}
	if v.Country != "" {
		query.Set("country_code", v.Country)
	}
	if v.Session != "" {
		query.Set("session_id", v.Session)
	}
	return query
}
