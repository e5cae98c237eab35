//go:build interop

package streaming

import "strings"

// A job's options are words; one that has spaces stands between backquotes.
type job struct {
	name, options string
	// If keyFields is set, lines that share so many leading fields may come in any
	// order, which Hadoop leaves undefined.
	keyFields int
}

var expand = strings.NewReplacer(
	"$WORDS", "-mapper `awk -f words.awk`",
	"$SUM", "`awk -f sum.awk`",
	"$FIELDSORT", "-D mapreduce.job.output.key.comparator.class=org.apache.hadoop.mapred.lib.KeyFieldBasedComparator -D mapreduce.partition.keycomparator.options",
	"$FIELDPART", "-partitioner org.apache.hadoop.mapred.lib.KeyFieldBasedPartitioner",
	"$COMPRESS", "-D mapreduce.output.fileoutputformat.compress=true",
	"$CODEC=", "-D mapreduce.output.fileoutputformat.compress.codec=org.apache.hadoop.io.compress.",
	"$KEYFIELDS", "-D stream.num.map.output.key.fields",
	"$BLOCK", "-D fs.local.block.size",
	"$SCRIPTS", "-files ship/words.awk,ship/sum.awk",
	"$M.", "org.apache.hadoop.mapred.",
)

var jobs = []job{
	{"word count", "$SCRIPTS -input prose.txt $WORDS -reducer $SUM", 0},
	{"five reducers", "$SCRIPTS -input prose.txt $WORDS -reducer $SUM -numReduceTasks 5", 0},
	{"combiner", "$SCRIPTS $BLOCK=8192 -D mapred.reduce.tasks=2 -input prose.txt $WORDS -combiner $SUM -reducer $SUM", 0},
	{"python", "-input prose.txt -file ship/lengths.py -mapper ship/lengths.py -reducer `uniq -c`", 0},
	{"no reducer", "-input table.tsv -mapper cat", 1},
	{"no mapper", "-input prose.txt -numReduceTasks 3", 0},
	{"identity mapper", "-input table.tsv -inputformat KeyValueTextInputFormat -mapper $M.lib.IdentityMapper -reducer cat -numReduceTasks 2", 1},
	{"identity reducer", "-input table.tsv -mapper cat -reducer $M.lib.IdentityReducer -numReduceTasks 2", 1},
	{"map only", "-input prose.txt -input table.tsv -mapper `tr a-z A-Z` -reducer NONE", 0},
	{"splits", "$BLOCK=4096 -input prose.txt -mapper `wc -lc` -numReduceTasks 0", 0},
	{"splits on line ends", "$BLOCK=512 -input even.txt -mapper cat -numReduceTasks 0", 0},
	{"smallest split", "$BLOCK=1024 -D mapred.min.split.size=9000 -input prose.txt -mapper `wc -l` -reducer NONE", 0},
	{"line ends and bytes", "-input odd.txt -mapper `od -An -tx1` -reducer NONE", 0},
	{"line ends in output", "-input even.txt -mapper `sh -c \"cat >/dev/null; printf 'a\\rb\\tc\\r\\n\\n\\357\\273\\277d\\377'\"` -reducer cat", 0},
	{"folder, glob and list", "-input logs,logs/[ab].log,even.txt -mapper `wc -c` -reducer `uniq -c`", 0},
	{"gzip input", "$SCRIPTS -input prose.txt.gz $WORDS -reducer $SUM", 0},
	{"empty file", "-input empty.txt -mapper `wc -l` -reducer cat", 0},
	{"empty partitions", "-input even.txt -mapper `wc -l` -reducer `wc -l` -numReduceTasks 4", 0},
	{"lazy output", "-input even.txt -mapper `wc -l` -reducer cat -numReduceTasks 4 -lazyOutput", 0},
	{"record delimiter", "-D textinputformat.record.delimiter=;; -input records.txt -mapper `cat -n` -reducer NONE", 0},
	{"key and value input", "-D key.value.separator.in.input.line=. -D stream.map.input.field.separator=| -input addresses.txt -inputformat $M.KeyValueTextInputFormat -mapper cat -reducer NONE", 0},
	{"offsets for the mapper", "-D stream.map.input.ignoreKey=false -input odd.txt -mapper cat -reducer NONE", 0},
	{"n lines", "-D mapreduce.input.lineinputformat.linespermap=70 -input addresses.txt -inputformat $M.lib.NLineInputFormat -mapper `sh ./place.sh` -file ship/place.sh", 0},
	{"sequence input", "$BLOCK=2048 -input text.seq -inputformat SequenceFileInputFormat -mapper cat -reducer NONE", 0},
	{"sequence input of bytes", "-input typed.seq -inputformat SequenceFileInputFormat -mapper cat", 0},
	{"sequence input as text", "-input typed.seq -inputformat SequenceFileAsTextInputFormat -mapper cat -reducer cat", 0},
	{"sequence output", "$SCRIPTS -input prose.txt $WORDS -reducer $SUM -outputformat $M.SequenceFileOutputFormat", 0},
	{"sequence output in blocks", "$COMPRESS -D mapred.output.compression.type=BLOCK -input even.txt -outputformat $M.SequenceFileOutputFormat", 0},
	{"no output", "-input even.txt -mapper cat -outputformat $M.lib.NullOutputFormat", 0},
	{"deflate", "$COMPRESS -input even.txt -mapper cat -numReduceTasks 2", 0},
	{"gzip", "$COMPRESS $CODEC=GzipCodec -input even.txt -mapper `wc -l` -numReduceTasks 2", 0},
	{"bzip2", "-D mapred.output.compress=true $CODEC=BZip2Codec -input prose.txt -mapper cat -reducer NONE", 0},
	{"two key fields", "$KEYFIELDS=2 -input table.tsv -mapper cat -reducer cat -numReduceTasks 3", 2},
	{"separators", "$KEYFIELDS=4 -D stream.map.output.field.separator=. -D stream.reduce.input.field.separator=:: -D stream.reduce.output.field.separator=. " +
		"-D stream.num.reduce.output.key.fields=2 -D mapred.textoutputformat.separator=<> -input addresses.txt -mapper cat -reducer cat", 0},
	{"key only", "-input prose.txt -io keyonlytext -inputformat KeyValueTextInputFormat -mapper `cut -c1-3` -reducer `uniq -c`", 0},
	{"no final tab", "-D stream.reduce.output=keyonlytext -input even.txt -mapper cat -reducer `cut -f1`", 0},
	{"field partitioner", "$KEYFIELDS=4 -D stream.map.output.field.separator=. -D map.output.key.field.separator=. -D mapred.text.key.partitioner.options=-k1,2 " +
		"-input addresses.txt -mapper cat -reducer cat $FIELDPART -numReduceTasks 4", 0},
	{"partition by a count of fields", "$KEYFIELDS=3 -D num.key.fields.for.partition=1 -input table.tsv -mapper cat $FIELDPART -numReduceTasks 3", 0},
	{"partition by a Java string", "-input prose.txt -mapper `tr ' ' '\\n'` -reducer uniq $FIELDPART -numReduceTasks 3", 0},
	{"secondary sort", "$KEYFIELDS=3 `$FIELDSORT=-k1,1 -k3,3nr` -D mapreduce.partition.keypartitioner.options=-k1,1 " +
		"-input table.tsv -mapper cat -reducer `awk '$1 != last { print } { last = $1 }'` $FIELDPART -numReduceTasks 2", 0},
	{"numeric sort", "$FIELDSORT=-n -input table.tsv -mapper `cut -f3`", 0},
	{"sort by bytes of fields", "$KEYFIELDS=3 `$FIELDSORT=-k2.2,2.3r -k3n` -input table.tsv -mapper cat", 0},
	{"aggregate", "$BLOCK=4096 -files ship/aggregate.awk -input table.tsv -mapper `awk -f aggregate.awk` -reducer aggregate -numReduceTasks 2", 0},
	{"files and archives", "-files ship/words.awk#renamed,logs#folder -archives ship/pack.zip#zip,ship/pack.tar.gz " +
		"-input empty.txt -mapper `cat renamed folder/a.log zip/dir/inner.txt pack.tar.gz/dir/inner.txt` -reducer NONE", 0},
	{"environment", "$BLOCK=8192 -D my.own-name=a=b -D other=${my.own-name}c -D mapred.job.name=Name -files ship/env.sh -cmdenv GREETING=hello " +
		"-input prose.txt -mapper env.sh -reducer env.sh -numReduceTasks 2", 1},
	{"any exit status", "-D stream.non.zero.exit.is.failure=false -input prose.txt -input even.txt -mapper `grep é` -reducer NONE", 0},
	{"duplicate files", "-files ship/sum.awk,./ship/sum.awk,ship/pack.tar.gz -archives ship/pack.zip,ship/pack.zip,ship/pack.tar.gz,ship/sum.awk " +
		"-file ship/sum.awk -file ship/sum.awk -input empty.txt -mapper `cksum sum.awk pack.zip/dir/inner.txt pack.tar.gz` -reducer NONE", 0},
	{"small unread input", "-input prose.txt -mapper `head -n 3` -reducer `head -n 2`", 0},
	{"mapper may skip input", "-D stream.minRecWrittenToEnableSkip_=0 -input large.txt -mapper `head -n 3` -reducer NONE", 0},
	{"quotes", "-input addresses.txt -mapper `awk -F'.' \"{ print $2, $1 }\"` -reducer uniq", 0},
	{"old options", "-input even.txt -jobconf mapred.reduce.tasks=2 -jobconf mapreduce.map.memory.mb=2048 -cacheFile ship/sum.awk#total -mapper `cut -c5` -reducer `awk -f total`", 0},
}

// unreadInputJobs fail in both tools, because a script exits with most of its input unread.
var unreadInputJobs = []job{
	{"mapper", "-input large.txt -mapper `head -n 3` -reducer NONE", 0},
	{"combiner", "-input large.txt -mapper cat -combiner `head -n 3` -reducer cat", 0},
	{"reducer", "-D stream.minRecWrittenToEnableSkip_=0 -input large.txt -mapper cat -reducer `head -n 3`", 0},
	{"too few records to skip", "-D stream.minRecWrittenToEnableSkip_=4 -input large.txt -mapper `head -n 3` -reducer NONE", 0},
	{"any exit status", "-D stream.non.zero.exit.is.failure=false -input large.txt -mapper false -reducer NONE", 0},
}

// arguments splits options, once their abbreviations are written out.
func arguments(options string) (args []string) {
	for i, part := range strings.Split(expand.Replace(options), "`") {
		switch {
		case i%2 == 0:
			args = append(args, strings.Fields(part)...)
		case strings.HasPrefix(part, "-D "): // its last property has spaces
			last := strings.LastIndex(part, "-D ") + len("-D ")
			args = append(append(args, strings.Fields(part[:last])...), part[last:])
		default:
			args = append(args, part)
		}
	}
	return args
}
