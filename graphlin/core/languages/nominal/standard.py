"""Tables of Java's and .NET's standard types and methods, used to pick overloads and to infer what calls return.

A lower-case method is Java's, a capitalised one .NET's.
"""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Types

NUMBERS = _words("byte sbyte short ushort char int uint long ulong float double decimal")
BOXES = {name: name.lower() for name in _words("Boolean Byte Double Float Long Short")}
BOXES |= {"Character": "char", "Integer": "int"}
NUMBER_ANCESTORS = _words("Number Comparable IComparable IFormattable Serializable")
PRIMITIVES = NUMBERS | {"boolean"}
COLLECTIONS = _words(
    "Array List ArrayList Set Map HashMap Collection Iterable Iterator Stream IList IReadOnlyList ICollection"
    " IReadOnlyCollection Dictionary IDictionary IReadOnlyDictionary HashSet"
)
FINAL = PRIMITIVES | _words("String Class Func Action")
_READ_ONLY = "IReadOnlyList IReadOnlyCollection IEnumerable"
_LIST = f"IList ICollection List Collection Iterable {_READ_ONLY}"
ANCESTORS = {
    name: tuple(ancestors.split())
    for names, ancestors in {
        "byte": "short int long float double decimal",
        "short char": "int long float double decimal",
        "int": "long float double decimal",
        "long": "float double decimal",
        "float": "double",
        "Object Number CancellationToken TimeSpan DateTime Guid": "",
        "Class": "Type MemberInfo AnnotatedElement",
        "String": "CharSequence Comparable IComparable Serializable ReadOnlySpan IEnumerable FormattableString",
        "StringBuilder StringBuffer": "CharSequence Appendable",
        "Array": f"IList ICollection Span ReadOnlySpan Memory ReadOnlyMemory {_READ_ONLY}",
        "<sequence>": f"Array {_LIST} Set HashSet Span ReadOnlySpan ValueTuple",
        "List ArrayList LinkedList": f"{_LIST} Queue Deque",
        "IList": "ICollection IEnumerable",
        "IReadOnlyList": "IReadOnlyCollection IEnumerable",
        "Set HashSet LinkedHashSet TreeSet": "Set ISet ICollection Collection Iterable IReadOnlyCollection IEnumerable",
        "Collection": "Iterable IList ICollection IEnumerable",
        "ICollection IReadOnlyCollection IQueryable DbSet": "IQueryable IEnumerable",
        "IEnumerable Iterable Iterator Map Stream Optional File Path URL URI Reader InputStream Pattern": "",
        "HashMap LinkedHashMap TreeMap ConcurrentHashMap": "Map",
        "Dictionary ConcurrentDictionary": "IDictionary IReadOnlyDictionary ICollection IEnumerable",
        "StringReader BufferedReader InputStreamReader": "Reader TextReader",
        "ByteArrayInputStream FileInputStream": "InputStream",
        "Enum": "Comparable IComparable",
        "Func Action": "Delegate",
    }.items()
    for name in names.split()
}
KNOWN = frozenset(ANCESTORS) | {ancestor for ancestors in ANCESTORS.values() for ancestor in ancestors}
NOT_HOLDERS = _words("Comparable IComparable IEquatable Comparator IComparer IEqualityComparer")
"""Generic types whose argument is not something that they hold."""
OBJECT_METHODS = _words(
    "toString equals hashCode getClass clone notify notifyAll wait"
    " ToString Equals GetHashCode GetType MemberwiseClone ReferenceEquals"
)
OVERLOADED = OBJECT_METHODS | _words(
    "add addAll remove get set put contains write read append compareTo Add Remove Contains Write Read CompareTo"
)
"""The methods that library classes often overload, so that a subclass's own may not be the one called."""
RESULT_TYPES = {
    name: kind
    for kind, names in {
        "String": "toString() substring() replace() trim() toLowerCase() toUpperCase() getMessage()"
        " ToString() Substring() Trim()"
        " ToLower() ToUpper() ToLowerInvariant() ToUpperInvariant() Message String.format() String.valueOf()"
        " String.join() String.Format() String.Join() String.Empty Environment.NewLine",
        "int": "size() length() length indexOf() lastIndexOf() ordinal() hashCode() parseInt() Length Count IndexOf()",
        "char": "charAt()",
        "boolean": "equals() isEmpty() contains() startsWith() endsWith() Equals() Contains() Any() StartsWith()",
        "Class": "getClass() GetType()",
        "Path": "toPath() Path.of() Paths.get()",
        "Span": "AsSpan()",
        "List": "toList() asList() singletonList() ToList() ToListAsync()",
        "Array": "toArray() getBytes() toCharArray() split() ToArray() ToArrayAsync() Split()",
        "IEnumerable": "AsEnumerable()",
    }.items()
    for name in names.split()
}

# Methods of generic types. For .NET, each stands for its `Async` form too.

MAP_ITEM = _words(
    "get getOrDefault remove put putIfAbsent computeIfAbsent computeIfPresent compute getValue"
    " GetValueOrDefault GetOrAdd AddOrUpdate"
)
ITEM = _words(
    "get getFirst getLast remove removeFirst removeLast peek peekFirst peekLast poll pollFirst pollLast pop take next"
    " previous element first last orElse orElseGet orElseThrow join block getBody newInstance cast"
    " First FirstOrDefault Last LastOrDefault Single SingleOrDefault ElementAt ElementAtOrDefault Find FindLast"
    " MinBy MaxBy Dequeue Peek Pop GetValueOrDefault"
)
SAME_ITEMS = _words(
    "stream parallelStream iterator listIterator descendingIterator subList filter sorted distinct limit skip"
    " takeWhile dropWhile findFirst findAny min max toList toArray reversed or"
    " Where OrderBy OrderByDescending ThenBy ThenByDescending Order Distinct DistinctBy Skip Take SkipWhile TakeWhile"
    " Reverse Concat Union Except Intersect Append Prepend ToList ToArray ToHashSet ToImmutableArray ToImmutableList"
    " AsEnumerable AsQueryable AsReadOnly AsSpan AsParallel AsAsyncEnumerable GetEnumerator FindAll DefaultIfEmpty"
    " Include AsNoTracking AsSplitQuery IgnoreQueryFilters FromSql FromSqlRaw FromSqlInterpolated"
)
MAPPING = _words("map mapToObj thenApply Select ConvertAll")
FLAT_MAPPING = _words("flatMap thenCompose SelectMany")
_VISITING = _words(
    "forEach forEachRemaining forEachOrdered anyMatch allMatch noneMatch removeIf ifPresent ifPresentOrElse"
    " mapToInt mapToLong mapToDouble thenAccept sort replaceAll doOnNext subscribe"
    " ForEach Any All Count LongCount Sum Min Max Average GroupBy ToDictionary ToLookup Exists RemoveAll Sort"
    " FindIndex TrueForAll"
)
ITEM_CALLBACKS = ITEM | SAME_ITEMS | MAPPING | FLAT_MAPPING | _VISITING
COMPARING = _words("sort sorted min max Sort")
"""The methods that pass their callback two items to compare."""
COLLECTORS = _words("toList toSet toUnmodifiableList toUnmodifiableSet toCollection")
ITEM_PROPERTIES = _words("Value CurrentValue Current Result Object Entity")
ENTITY = _words("save saveAndFlush getOne getById getReferenceById")
ENTITIES = _words("findById findAll findAllById saveAll")
"""The methods of a Spring Data repository that give a collection or an `Optional` of its entity type."""

# Other methods

GIVES_ARGUMENT = _words("requireNonNull requireNonNullElse checkNotNull FromResult")
HOLDS_ARGUMENTS = _words(
    "List.of Set.of Stream.of Optional.of Optional.ofNullable Arrays.asList Collections.singletonList"
)
COPIES_ARGUMENT = _words("copyOf unmodifiableList unmodifiableSet unmodifiableMap unmodifiableCollection stream")
GIVES_NAMED_TYPE = _words(
    "getBean readValue convertValue fromJson mock getForObject postForObject getInstance getAnnotation"
    " GetService GetRequiredService GetKeyedService GetRequiredKeyedService Resolve CreateInstance Deserialize"
    " DeserializeObject GetFromJson ReadFromJson For Of Map Get"
)
"""The methods that return the type which a class literal among their arguments, or their one type argument, names."""
