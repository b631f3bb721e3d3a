package io.keelson.security;

import io.keelson.proto.v1.AclEntry;
import java.util.List;

/** Writes ACLs for tests. */
public final class Acls {
    private Acls() {}

    /**
     * Reads such as {@code READ TOPIC orders}, with {@code !} first for a denial, and a name that ends in {@code ...}
     * for a prefix.
     */
    public static AclEntry of(String user, String text) {
        String[] words = (text + " *").replace("!", "").split(" ");
        return AclEntry.newBuilder()
                .setPrincipal(Principals.named(user))
                .setHost("*")
                .setDeny(text.startsWith("!"))
                .setOperation(AclEntry.Operation.valueOf(words[0]))
                .setResource(AclEntry.Resource.valueOf(words[1]))
                .setName(words[2].replace("...", ""))
                .setPrefixed(words[2].endsWith("..."))
                .build();
    }

    public static List<AclEntry> allOf(String user, List<String> texts) {
        return texts.stream().map(text -> of(user, text)).toList();
    }
}
