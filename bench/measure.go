package main

import (
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"syscall"
	"text/tabwriter"
	"time"
)

type sample struct{ wallSeconds, cpuSeconds, peakBytes, outputBytes float64 }

// measure runs a program that writes to output, and removes that again.
func measure(cmd *exec.Cmd, output string) (sample, error) {
	defer os.RemoveAll(output)
	began := time.Now()
	if printed, err := cmd.CombinedOutput(); err != nil {
		return sample{}, fmt.Errorf("%s: %w\n%s", cmd, err, printed)
	}
	s := sample{
		wallSeconds: time.Since(began).Seconds(),
		cpuSeconds:  (cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds(),
		peakBytes:   float64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss),
	}
	if runtime.GOOS != "darwin" { // which alone counts in bytes
		s.peakBytes *= 1024
	}
	var err error
	s.outputBytes, err = sizeOf(output)
	return s, err
}

func sizeOf(path string) (bytes float64, err error) {
	if path, err = filepath.EvalSymlinks(path); err != nil {
		return 0, err
	}
	err = filepath.WalkDir(path, func(_ string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		info, err := entry.Info()
		if err == nil {
			bytes += float64(info.Size())
		}
		return err
	})
	return bytes, err
}

// medians takes each figure's median by itself.
func medians(samples []sample) sample {
	median := func(figure func(sample) float64) float64 {
		var values []float64
		for _, s := range samples {
			values = append(values, figure(s))
		}
		slices.Sort(values)
		return (values[(len(values)-1)/2] + values[len(values)/2]) / 2
	}
	return sample{
		wallSeconds: median(func(s sample) float64 { return s.wallSeconds }),
		cpuSeconds:  median(func(s sample) float64 { return s.cpuSeconds }),
		peakBytes:   median(func(s sample) float64 { return s.peakBytes }),
		outputBytes: median(func(s sample) float64 { return s.outputBytes }),
	}
}

func printComparison(w io.Writer, title string, rawBytes float64, ingests, baselines []sample) error {
	const megabyte, mebibyte = 1e6, 1 << 20
	ours, theirs := medians(ingests), medians(baselines)
	fmt.Fprintf(w, "%s: %.0f MB. Medians of %d rounds on %d cores.\n\n", title, rawBytes/megabyte, len(ingests), runtime.GOMAXPROCS(0))
	columns := tabwriter.NewWriter(w, 0, 0, 3, ' ', tabwriter.AlignRight)
	fmt.Fprintln(columns, "\tflakehouse ingest\tDuckDB baseline\tbaseline / ingest\t")
	row := func(name string, ours, theirs float64) {
		fmt.Fprintf(columns, "%s\t%.2f\t%.2f\t%.2f\t\n", name, ours, theirs, theirs/ours)
	}
	row("wall time, s", ours.wallSeconds, theirs.wallSeconds)
	row("CPU time, s", ours.cpuSeconds, theirs.cpuSeconds)
	row("peak memory, MiB", ours.peakBytes/mebibyte, theirs.peakBytes/mebibyte)
	row("output, MB", ours.outputBytes/megabyte, theirs.outputBytes/megabyte)
	fmt.Fprintf(columns, "output / input\t1/%.1f\t1/%.1f\t\t\n", rawBytes/ours.outputBytes, rawBytes/theirs.outputBytes)
	return columns.Flush()
}
