package main

import (
	"fmt"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/spf13/cobra"
)

func TestCommandsDocIsCurrent(t *testing.T) {
	want := commandsDoc(newRootCommand(newApp(nil, io.Discard, io.Discard)))
	if *update {
		if err := os.WriteFile("../../docs/commands.md", []byte(want), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	if diff := cmp.Diff(want, readRepoFile(t, "docs/commands.md")); diff != "" {
		t.Errorf("docs/commands.md is out of date; run go test ./cmd/flakehouse -run CommandsDoc -update\n%s", diff)
	}
}

func commandsDoc(root *cobra.Command) string {
	var doc strings.Builder
	doc.WriteString("# Commands\n\n<!-- Generated from the commands' help: go test ./cmd/flakehouse -run CommandsDoc -update -->\n\n")
	doc.WriteString("| Command | Does |\n| --- | --- |\n")
	for _, cmd := range documented(root) {
		name := strings.TrimPrefix(cmd.CommandPath(), "flakehouse ")
		fmt.Fprintf(&doc, "| [`%s`](#%s) | %s |\n", name, strings.ReplaceAll(name, " ", "-"), cmd.Short)
	}
	fmt.Fprintf(&doc, "\n%s\n\nResults go to standard output; progress and warnings to standard error. Every command takes these flags:\n\n", root.Long)
	fmt.Fprintf(&doc, "```text\n%s```\n", root.PersistentFlags().FlagUsagesWrapped(110))
	for _, cmd := range documented(root) {
		fmt.Fprintf(&doc, "\n## %s\n\n```text\n%s\n\n", strings.TrimPrefix(cmd.CommandPath(), "flakehouse "), cmd.UseLine())
		if cmd.Long == "" {
			cmd.Long = cmd.Short + "."
		}
		fmt.Fprintf(&doc, "%s\n", strings.TrimSpace(cmd.Long))
		if flags := cmd.LocalFlags(); flags.HasAvailableFlags() {
			fmt.Fprintf(&doc, "\n%s", flags.FlagUsagesWrapped(110))
		}
		doc.WriteString("```\n")
		if cmd.Example != "" {
			fmt.Fprintf(&doc, "\n```sh\n%s\n```\n", strings.ReplaceAll("\n"+cmd.Example, "\n  ", "\n")[1:])
		}
	}
	return doc.String()
}

func documented(parent *cobra.Command) (all []*cobra.Command) {
	for _, cmd := range parent.Commands() {
		if cmd.IsAvailableCommand() {
			if all = append(all, cmd); cmd.Name() != "completion" {
				all = append(all, documented(cmd)...)
			}
		}
	}
	return all
}

func TestEveryCommandHasAnExample(t *testing.T) {
	for _, cmd := range documented(newRootCommand(newApp(nil, io.Discard, io.Discard))) {
		if cmd.Example == "" && !cmd.HasSubCommands() {
			t.Errorf("%s has none", cmd.CommandPath())
		}
	}
}
