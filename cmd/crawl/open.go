package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/gatecrawl/gatecrawl/extract/clean/anydate"
	"github.com/gatecrawl/gatecrawl/sites"
	"github.com/gatecrawl/gatecrawl/sites/bundled"
)

// openSite loads a site with all that the command adds to the library.
func openSite(name string, o sites.Options) (*sites.Plan, error) {
	o.Dates = anydate.New()
	return sites.Open(name, o)
}

// openSites loads files, folders and bundled names. It returns the sites that
// are sound, along with the mistakes of the others.
func openSites(args []string, o sites.Options) (names []string, plans []*sites.Plan, err error) {
	found, err := sites.Find(args)
	if err != nil {
		return nil, nil, err
	}
	for _, name := range found {
		plan, problems := openSite(name, o)
		if err = errors.Join(err, problems); problems == nil {
			names, plans = append(names, name), append(plans, plan)
		}
	}
	if clash := sites.Distinct(plans); clash != nil {
		return nil, nil, errors.Join(err, clash)
	}
	return names, plans, err
}

// completeSites offers the bundled sites, and the shell offers files besides.
func completeSites(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
	return bundled.Names(), cobra.ShellCompDirectiveDefault
}
