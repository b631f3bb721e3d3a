package io.keelson.architecture;

import static com.tngtech.archunit.base.DescribedPredicate.describe;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaAccess;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaMember;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.lang.ArchCondition;
import com.tngtech.archunit.lang.ArchRule;
import com.tngtech.archunit.lang.ConditionEvents;
import com.tngtech.archunit.lang.SimpleConditionEvent;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The rules of the architecture, each for whichever classes it is given. */
final class Rules {
    /** What a core must get from its environment, so that a simulator can run it and repeat the run exactly. */
    enum Worldly {
        THREADS(
                "java\\.lang\\.(Thread|ThreadGroup|ThreadLocal|Process.*)|java\\.util\\.Timer(Task)?"
                        + "|java\\.util\\.concurrent\\.(Executors|.*ExecutorService"
                        + "|.*PoolExecutor|ForkJoin.*|ThreadFactory)",
                "java\\..*\\.(parallel\\w*|\\w+Async|orTimeout|completeOnTimeout|delayedExecutor)\\(.*"),
        WAITS(
                "java\\.util\\.concurrent\\.(CountDownLatch|CyclicBarrier|Phaser|Semaphore"
                        + "|.*Blocking.*|SynchronousQueue"
                        + "|locks\\.(Condition|LockSupport))",
                ".*\\.wait\\((long(, int)?)?\\)"
                        + "|java\\.util\\.concurrent\\.(\\w*Future\\.(get|join)|TimeUnit\\.sleep)\\(.*"),
        CLOCKS(
                "java\\.time\\.(Clock|InstantSource)|java\\.util\\.(Date|\\w*Calendar)",
                "java\\.lang\\.System\\.(nanoTime|currentTimeMillis)\\(\\)|java\\.time\\..*\\.now\\(.*"),
        SOCKETS("javax?\\.net\\..*|java\\.nio\\.channels\\.(\\w*(Socket|Datagram)Channel|Selector)"),
        FILES(
                "java\\.io\\.(File|File(In|Out)putStream|FileReader|FileWriter|RandomAccessFile)|org\\.rocksdb\\..*"
                        + "|java\\.nio\\.file\\.(Files|FileSystems?)|java\\.nio\\.channels\\.\\w*FileChannel"
                        + "|io\\.keelson\\.(log\\.disk\\.FileDisk|quorum\\.store\\..*)",
                "java\\.nio\\.file\\.Path\\.(toRealPath|register)\\(.*"),
        UNSEEDED_RANDOMNESS(
                "java\\.security\\.SecureRandom|java\\.util\\.concurrent\\.ThreadLocalRandom",
                "java\\.util\\.(Splittable)?Random\\.<init>\\(\\)|java\\.util\\.UUID\\.randomUUID\\(\\)"
                        + "|java\\.lang\\.(Strict)?Math\\.random\\(\\)"
                        + "|java\\.util\\.Collections\\.shuffle\\(java\\.util\\.List\\)"
                        + "|java\\.util\\.random\\.\\w+\\.(getDefault|of)\\(.*"),
        GRPC_OR_NETTY("io\\.(grpc|netty)\\..*|io\\.keelson\\.wire\\.grpc\\..*");

        private final Pattern types;
        private final Pattern calls;

        Worldly(String types) {
            this(types, "");
        }

        Worldly(String types, String calls) {
            this.types = Pattern.compile(types);
            this.calls = Pattern.compile(calls);
        }

        ArchRule keptOutOf(DescribedPredicate<? super JavaClass> cores) {
            DescribedPredicate<JavaClass> type = describe(
                    "bring " + this, used -> types.matcher(used.getName()).matches());
            DescribedPredicate<JavaAccess<?>> call = describe(
                    "it brings " + this,
                    access -> calls.matcher(access.getTarget().getFullName()).matches());
            return noClasses()
                    .that(cores)
                    .should()
                    .dependOnClassesThat(type)
                    .orShould()
                    .accessTargetWhere(call);
        }
    }

    private Rules() {}

    /** These classes show their users only each other, and types of the JDK and of the metrics library. */
    static ArchRule exposeOnlyTheirOwnTypes(DescribedPredicate<? super JavaClass> api) {
        return classes()
                .that(api)
                .and()
                .arePublic()
                .should(new ArchCondition<JavaClass>("expose only their own types") {
                    @Override
                    public void check(JavaClass type, ConditionEvents events) {
                        Stream<JavaClass> inMembers = type.getAllMembers().stream()
                                .filter(Rules::isExposed)
                                .flatMap(member -> member.getAllInvolvedRawTypes().stream());
                        Stream<JavaClass> inherited = Stream.concat(
                                        type.getSuperclass().stream(), type.getInterfaces().stream())
                                .flatMap(parent -> parent.getAllInvolvedRawTypes().stream());
                        Stream.concat(inMembers, inherited)
                                .filter(used -> !(api.test(used)
                                                && used.getPackageName().startsWith("io.keelson"))
                                        && !used.getPackageName().matches("java\\..*|com\\.codahale\\.metrics")
                                        && !used.isPrimitive())
                                .forEach(used -> events.add(SimpleConditionEvent.violated(
                                        type, type.getName() + " exposes " + used.getName())));
                    }
                });
    }

    static ArchRule useOfKeelsonOnly(DescribedPredicate<? super JavaClass> users, List<String> packages) {
        return noClasses()
                .that(users)
                .should()
                .dependOnClassesThat(resideInAPackage("io.keelson..")
                        .and(DescribedPredicate.not(resideInAnyPackage(packages.toArray(String[]::new)))));
    }

    private static boolean isExposed(JavaMember member) {
        return member.getModifiers().contains(JavaModifier.PUBLIC)
                || member.getModifiers().contains(JavaModifier.PROTECTED);
    }
}
