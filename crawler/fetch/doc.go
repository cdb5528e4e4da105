// Package fetch makes one HTTP request and returns the whole reply.
//
// A reply is complete, decompressed and within the size limit, or it is an
// [*Error]; never a short page. Secrets go only to the origins that the site
// file names, and appear in no Response and no error. A Client also logs in,
// rotates proxies and speaks to a scraping API.
//
// A Fetch is one hop. Following redirects, retrying, scope, robots.txt and
// politeness are the caller's job, and so is turning bytes into text.
package fetch
