import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Collectors;
import org.neo4j.configuration.GraphDatabaseSettings;
import org.neo4j.dbms.api.DatabaseManagementServiceBuilder;

/** Prints a Cypher query's rows as TSV, from an embedded database: Query HOME CYPHER */
public class Query {
    public static void main(String[] arguments) {
        var service = new DatabaseManagementServiceBuilder(Path.of(arguments[0]))
                .setConfig(GraphDatabaseSettings.udc_enabled, false)
                .build();
        try (var transaction = service.database("neo4j").beginTx()) {
            var result = transaction.execute(arguments[1]);
            while (result.hasNext()) {
                Map<String, Object> row = result.next();
                System.out.println(
                        result.columns().stream().map(name -> "" + row.get(name)).collect(Collectors.joining("\t")));
            }
        } finally {
            service.shutdown();
        }
    }
}
