package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"
)

// interrupts turns the first Ctrl-C or SIGTERM into a cancelled context. The
// second one has its default effect, so a stuck command can still be ended.
type interrupts struct {
	ctrlC, terminate chan os.Signal
	cancel           context.CancelFunc
}

func watchInterrupts(parent context.Context) (context.Context, *interrupts) {
	ctx, cancel := context.WithCancel(parent)
	i := &interrupts{ctrlC: make(chan os.Signal, 1), terminate: make(chan os.Signal, 1), cancel: cancel}
	signal.Notify(i.ctrlC, os.Interrupt)
	signal.Notify(i.terminate, syscall.SIGTERM)
	go func() {
		select {
		case <-i.ctrlC:
		case <-i.terminate:
		case <-ctx.Done():
		}
		i.close()
	}()
	return ctx, i
}

// releaseCtrlC leaves Ctrl-C to a command that handles it itself. SIGTERM
// still cancels the command's context.
func (i *interrupts) releaseCtrlC() { signal.Stop(i.ctrlC) }

func (i *interrupts) close() {
	signal.Stop(i.ctrlC)
	signal.Stop(i.terminate)
	i.cancel()
}
