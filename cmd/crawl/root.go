package main

import (
	"context"
	"fmt"
	"io"
	"runtime/debug"
	"sync/atomic"

	"github.com/spf13/cobra"
	"go.uber.org/zap"

	"github.com/gatecrawl/gatecrawl/crawler"
)

// An app is what all commands share. Data goes to stdout, and the rest to stderr.
type app struct {
	stdin  io.Reader
	stdout io.Writer
	stderr *console

	out            string
	logFormat      string
	quiet, verbose bool

	heapTarget atomic.Uint64 // zero is the usual one

	resumeFlags []string // what crawl run must be given again to go on with this run

	log *zap.Logger // nil until the command line has been accepted
}

func (a *app) root() *cobra.Command {
	root := &cobra.Command{
		Use:   "crawl",
		Short: "Crawl sites into validated JSONL, and halt when a layout changes",
		Long: `Crawl sites into validated JSONL, and halt when a layout changes.

Exit codes: 0 finished, 1 failed, 2 bad usage or site file, 3 halted by the gate, 130 interrupted.`,
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
		PersistentPreRunE: func(cmd *cobra.Command, _ []string) (err error) {
			if err := cmd.ValidateRequiredFlags(); err != nil {
				return err
			}
			if err := cmd.ValidateFlagGroups(); err != nil {
				return err
			}
			a.log, err = a.newLogger()
			return err
		},
	}
	flags := root.PersistentFlags()
	flags.StringVar(&a.out, "out", "out", "the `folder` that holds each site's output")
	flags.StringVar(&a.logFormat, "log-format", "text", "text or json")
	flags.BoolVarP(&a.quiet, "quiet", "q", false, "say nothing unless a run needs attention")
	flags.BoolVarP(&a.verbose, "verbose", "v", false, "also log each retry")
	root.AddCommand(
		a.runCommand(),
		a.demoCommand(),
		a.checkCommand(),
		a.tryCommand(),
		a.testCommand(),
		a.importCommand(),
		a.acceptCommand(),
		a.statusCommand(),
		a.replayCommand(),
		a.workerCommand(),
		a.exportCommand(),
		a.repairCommand(),
		a.initCommand(),
	)
	return root
}

// execute runs a command line and returns its exit code.
func (a *app) execute(ctx context.Context, args []string) int {
	root := a.root()
	root.SetArgs(args)
	root.SetIn(a.stdin)
	root.SetOut(a.stdout)
	root.SetErr(a.stderr)
	cmd, err := root.ExecuteContextC(ctx)
	if err != nil && a.log == nil {
		fmt.Fprintf(a.stderr, "crawl: %v\nRun '%s --help' for usage.\n", err, cmd.CommandPath())
		return exitUsage
	}
	a.printError(err)
	return exitCode(err)
}

// options are the crawler's options that the global flags decide.
func (a *app) options() crawler.Options {
	return crawler.Options{Out: a.out, Logger: a.log, Fetcher: newFetcher}
}

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
