// Command crawl runs Gatecrawl: a site file in, validated JSONL out, and a halt
// when the site's layout changes.
package main

import (
	"context"
	"io"
	"log"
	"os"
	"os/signal"
	"syscall"
	_ "time/tzdata" // a site's timezone must not depend on the machine
)

func main() { os.Exit(run()) }

func run() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second signal kills, which loses nothing either
	log.SetOutput(io.Discard)    // net/http logs stray bytes of replies there, which may repeat a secret
	a := &app{stdin: os.Stdin, stdout: os.Stdout, stderr: newConsole(os.Stderr)}
	a.paceCollector()
	return a.execute(ctx, os.Args[1:])
}
