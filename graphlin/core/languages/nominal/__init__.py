"""What Java and C# share: classes in namespaces, declared types, overloads and generic collections."""
