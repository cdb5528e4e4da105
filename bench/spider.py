"""Scrapes the bench's shop with Scrapy: spider.py START FIELDS.json OUT.jsonl CONCURRENCY."""

import json
import sys

import scrapy
from scrapy.crawler import CrawlerProcess

start, fields_file, out_file, concurrency = sys.argv[1:]
with open(fields_file, encoding="utf-8") as file:
    fields = json.load(file)


class Shop(scrapy.Spider):
    name = "shop"
    start_urls = [start]

    def parse(self, response):
        yield from response.follow_all(css="a.item", callback=self.product)
        yield from response.follow_all(css="a.next")

    def product(self, response):
        row = {"_url": response.url}
        for name, field in fields.items():
            matches = response.css(field["css"])
            if not field.get("list"):
                matches = matches[:1]
            row[name] = matches.xpath("@" + field["attr"] if "attr" in field else "string()").getall()
        yield row


process = CrawlerProcess({
    "CONCURRENT_REQUESTS": int(concurrency),
    "CONCURRENT_REQUESTS_PER_DOMAIN": int(concurrency),
    "FEEDS": {out_file: {"format": "jsonlines", "overwrite": True}},
    "LOG_LEVEL": "ERROR",
    "TELNETCONSOLE_ENABLED": False,
})
process.crawl(Shop)
process.start()
