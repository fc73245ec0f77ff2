package extract

import (
	"cmp"
	"slices"
	"strings"

	"github.com/flakehouse/flakehouse/extract/internal/format"
	"github.com/flakehouse/flakehouse/extract/table"
	"github.com/flakehouse/flakehouse/internal/ci"
)

// kindPrecedence settles a path that several formats want. The first wins.
var kindPrecedence = []table.ArtifactKind{
	table.KindMetadata, table.KindInstallLog, table.KindStepLog, table.KindBuildLog, table.KindJUnit,
	table.KindBundle, table.KindPodLog, table.KindJournal, table.KindResources, table.KindOther,
}

// neverText are the extensions of what builds leave beside their logs: pictures, packages and web pages.
var neverText = strings.Fields(`.png .jpg .jpeg .gif .svg .ico .webp .mp4 .webm .mov .pdf .woff .woff2 .ttf .css .js .map .html .htm
	.jar .war .aar .class .whl .pyc .so .a .o .dll .dylib .exe .wasm .deb .rpm .apk .ipa .dmg .iso .img .qcow2 .parquet .sqlite .db .pprof`)

// wantOf asks every format what it makes of a path.
func wantOf(name string) format.Want {
	p := format.NewPath(name)
	all := format.Want{Kind: table.KindOther, Useless: strings.HasPrefix(p.Base, "._")} // macOS's file attributes
	if p.Ext == ".log" {
		all.Need = ci.IfHeavy
	}
	for i := range formats {
		if formats[i].Wants == nil {
			continue
		}
		want := formats[i].Wants(p)
		all.Bulk, all.Useless, all.Aside = all.Bulk || want.Bulk, all.Useless || want.Useless, all.Aside || want.Aside
		all.Place = cmp.Or(all.Place, want.Place)
		if want.Kind != "" && slices.Index(kindPrecedence, want.Kind) <= slices.Index(kindPrecedence, all.Kind) {
			all.Kind, all.Need, all.Component = want.Kind, want.Need, want.Component
		}
	}
	if all.Bulk {
		all.Need = ci.IfHeavy
	}
	return all
}

// needOf says when a file is read. Outside CI that is always, as the user has named it.
func needOf(build *Build, name string, want format.Want) ci.Need {
	if build == nil {
		return ci.Always
	}
	switch {
	case want.Useless || IsSecret(name) || slices.ContainsFunc(build.Documents, func(d *ci.Document) bool { return d.Path == name }):
		return ci.Never
	case build.Policy.Need != nil:
		return build.Policy.Need(name, want.Need)
	case slices.Contains(neverText, strings.ToLower(format.NewPath(name).Ext)):
		return ci.Never
	}
	return ci.Always
}

// ReadingOrder returns the files that Run opens, in the order in which it does, for a caller
// that reads ahead. The best copy of a fact comes first.
func ReadingOrder(in Input) (metadata, always, heavy []File) {
	filesOf := func(wanted []wantedFile) (files []File) {
		for _, f := range wanted {
			files = append(files, f.File)
		}
		return files
	}
	first, second, last := readingOrder(in)
	return filesOf(first), filesOf(second), filesOf(last)
}

type wantedFile struct {
	File
	want format.Want
}

func readingOrder(in Input) (metadata, always, heavy []wantedFile) {
	build := in.Build
	if build == nil && in.Layout != Loose {
		build = &Build{Policy: in.Layout.policy()}
	}
	for _, file := range in.Files {
		f := wantedFile{file, wantOf(file.Path)}
		switch need := needOf(build, f.Path, f.want); {
		case in.Build == nil && in.Layout.isDocument(f.Path), need == ci.First:
			metadata = append(metadata, f)
		case need == ci.Always, f.Include && !IsSecret(f.Path):
			always = append(always, f)
		case need == ci.IfHeavy:
			heavy = append(heavy, f)
		}
	}
	for _, files := range [][]wantedFile{metadata, always, heavy} {
		slices.SortFunc(files, func(a, b wantedFile) int {
			return cmp.Or(cmp.Compare(sourceRank(a.want.Kind), sourceRank(b.want.Kind)), cmp.Compare(a.Path, b.Path))
		})
	}
	return metadata, always, heavy
}
