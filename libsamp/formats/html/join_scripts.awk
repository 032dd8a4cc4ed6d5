# Joins the page's scripts into one module: awk -f join_scripts.awk page/main.js
# Each script follows those that it imports, which is the order in which a browser would
# run them. The imports themselves, which take one line each, are left out.

function join(file,    line, text, status, quoted) {
    if (file in seen)
        return
    seen[file] = 1
    while ((status = (getline line < (folder file))) > 0) {
        if (line ~ /^import /) {
            split(line, quoted, "\"")
            join(substr(quoted[2], length("./") + 1))
        } else {
            text = text line "\n"
        }
    }
    if (status < 0) {
        print "cannot read " folder file | "cat >&2"
        exit 1
    }
    close(folder file)
    printf "%s", text
}

BEGIN {
    match(ARGV[1], /.*\//)
    folder = substr(ARGV[1], 1, RLENGTH)
    join(substr(ARGV[1], RLENGTH + 1))
}
