package extract

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/flakehouse/flakehouse/internal/ci"
	"github.com/flakehouse/flakehouse/internal/ci/prow"
	"github.com/flakehouse/flakehouse/internal/ci/zuul"
)

// This file keeps the deprecated way to name a CI system working. Nothing else in the core names one.

// Layout says what kind of folder a run is.
//
// Deprecated: Set Input.Build, which serves any CI system.
type Layout int

// The layouts. In a Loose run every file is read but those that hold secrets.
//
// Deprecated: Set Input.Build, or leave it nil for a loose run.
const (
	Loose Layout = iota
	Prow
	Zuul
)

// Need says when a file of a Prow or Zuul run is fetched.
//
// Deprecated: Use ReadingOrder.
type Need int

// The needs.
//
// Deprecated: Use ReadingOrder.
const (
	Never Need = iota
	// Metadata is read first, and says whether the run has finished.
	Metadata
	Always
	// IfHeavy is read as Options.Heavy says.
	IfHeavy
)

// NeedOf decides by its path whether a file of a Prow or Zuul run is fetched.
//
// Deprecated: Use ReadingOrder, which follows the policy of the run's CI system.
func NeedOf(name string) Need {
	if Prow.isDocument(name) || Zuul.isDocument(name) || zuul.Policy.Need(name, ci.Never) == ci.First {
		return Metadata
	}
	return Need(needOf(&Build{Policy: prow.Policy}, name, wantOf(name)))
}

func (l Layout) policy() ci.Policy {
	if l == Zuul {
		return zuul.Policy
	}
	return prow.Policy
}

func (l Layout) isDocument(name string) bool {
	return l == Prow && slices.Contains(prow.Documents, name) || l == Zuul && strings.HasSuffix(name, zuul.Inventory)
}

// build returns the run's Build, reading the metadata of a layout if it has none.
func (in Input) build(ctx context.Context) (*Build, error) {
	if in.Build != nil || in.Layout == Loose {
		return in.Build, nil
	}
	var documents []*ci.Document
	metadata, _, _ := ReadingOrder(in)
	for _, f := range metadata {
		if !in.Layout.isDocument(f.Path) {
			continue
		}
		body, err := f.Open(ctx)
		if errors.Is(err, fs.ErrNotExist) {
			documents = append(documents, ci.Unfetched(f.Path, errGone))
			continue
		}
		if err == nil {
			document := ci.ReadDocument(f.Path, body)
			documents, err = append(documents, document), errors.Join(document.Err, body.Close())
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", f.Path, err)
		}
	}
	if in.Layout == Prow {
		return prow.Describe(in.Path, documents), nil
	}
	return zuul.Describe(in.Path, append(documents, nil)[0]), nil
}
