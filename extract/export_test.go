package extract

const MostWatchers = len(watchers{}.list)

func CountWatchers() int { return len(allCues().watch) }

func SetLineByLine(on bool) { lineByLine = on }
